"""The words of `how` and `why` for fuzzy inference."""

from educe.messages.message import Wording

INFERENCE = Wording("fuzzy.inference", "fuzzy inference")

# Operators

MINIMUM = Wording("fuzzy.minimum", "minimum")
MAXIMUM = Wording("fuzzy.maximum", "maximum")
SUM = Wording("fuzzy.sum", "sum")
PRODUCT = Wording("fuzzy.product", "product")
PROBABILISTIC_SUM = Wording("fuzzy.probabilistic-sum", "probabilistic sum")
BOUNDED_SUM = Wording("fuzzy.bounded-sum", "bounded sum")
BOUNDED_DIFFERENCE = Wording("fuzzy.bounded-difference", "bounded difference")
BEST = Wording("fuzzy.best", "best {count}")

# Rules

RULE_SAYS = Wording("fuzzy.rule-says", "{rule} says {output} is {term}")
RULE_SAYS_IF = Wording("fuzzy.rule-says-if", "{rule} says {output} is {term} if {condition}")
FIRES = Wording("fuzzy.fires", "{output} is {term}, at strength {strength}")
WEIGHTED = Wording("fuzzy.weighted", "{degree} × weight {weight} = {strength}")
IDLE_RULES = Wording("fuzzy.idle-rules", "{count:,} rules have strength 0")
OTHER_IDLE_RULES = Wording("fuzzy.other-idle-rules", "{count:,} other rules have strength 0")
DEGREE = Wording("fuzzy.degree", "degree {degree}")
DEGREE_OF_PARTS = Wording("fuzzy.degree-of-parts", "degree {degree}, the {operator} of")
BETWEEN = Wording("fuzzy.between", "{least} to {greatest}")
NOT_KNOWN = Wording("fuzzy.not-known", "not known")

# The number

INPUT_MISSING = Wording(
    "fuzzy.input-missing", "a missing input could change a rule, so there is no number yet"
)
NO_RULE_FIRES = Wording("fuzzy.no-rule-fires", "no rule fires, so there is no number")
DEFAULT_APPLIES = Wording("fuzzy.default-applies", "no rule fires, so its default applies")

DEFUZZIFIERS = {
    "centroid": Wording("fuzzy.centroid", "the centroid of {sets}"),
    "bisector": Wording("fuzzy.bisector", "the bisector of {sets}"),
    "mom": Wording("fuzzy.mean-of-maxima", "the mean of maxima of {sets}"),
    "som": Wording("fuzzy.smallest-of-maxima", "the smallest of maxima of {sets}"),
    "lom": Wording("fuzzy.largest-of-maxima", "the largest of maxima of {sets}"),
    "som_absolute": Wording("fuzzy.maximum-nearest-zero", "the maximum nearest to 0 of {sets}"),
    "lom_absolute": Wording("fuzzy.maximum-farthest-from-zero", "the maximum farthest from 0 of {sets}"),
}
CLIPPED = Wording("fuzzy.clipped", "{term} clipped at {height}")
SCALED = Wording("fuzzy.scaled", "{term} scaled by {height}")
JOINED = Wording("fuzzy.joined", "{sets}, joined by {operator}")
NO_AREA = Wording("fuzzy.no-area", "none, since the set has no area within the range")
MOMENT_BY_AREA = Wording("fuzzy.moment-by-area", "moment {moment} / area {area} = {value}")

WEIGHTED_SUM = Wording("fuzzy.weighted-sum", "the weighted sum")
WEIGHTED_AVERAGE = Wording("fuzzy.weighted-average", "the weighted average")
QUOTIENT = Wording("fuzzy.quotient", "({products}) / {total}")
TERM_WITHOUT_VALUE = Wording("fuzzy.term-without-value", "none, since a term has no value")
TERM_IS = Wording("fuzzy.term-is", "{term} is {value}")
TERM_REACHES = Wording("fuzzy.term-reaches", "{term} reaches degree {degree} at {value}")

"""The words of `how` for feed-forward networks, Hopfield networks and past cases."""

from educe.messages.message import Wording

# Feed-forward networks

UNKNOWN_INPUTS = Wording("neural.unknown-inputs", "{names} is unknown", "{names} are unknown")
LIKE_TRAINING_BLANKS = Wording("neural.like-training-blanks", "treated like the blanks in the training rows")
NEVER_TRAINED = Wording("neural.never-trained", "the network was never trained on this value of {name}")
INPUTS = Wording("neural.inputs", "inputs")
SCALED = Wording("neural.scaled", "{name} is scaled")
SCALED_BACK = Wording("neural.scaled-back", "{name} is scaled back")
LAYER = Wording("neural.layer", "layer {number}")
THE_INPUTS = Wording("neural.the-inputs", "the inputs")
FED_BY = Wording("neural.fed-by", "fed by {sources}")
NEURON = Wording("neural.neuron", "neuron {number}")
PROBABILITIES = Wording("neural.probabilities", "the probabilities of {name}")
SHARE = Wording("neural.share", "{share} for {value}")
IS = Wording("neural.is", "{name} is {value}")
PROBABILITY_IS = Wording("neural.probability-is", "the probability of {name} is {value}")
MOVED_MOST = Wording("neural.moved-most", "the inputs that moved it most")
NOTHING_MOVES = Wording("neural.nothing-moves", "no one input moves it")
RAISES = Wording("neural.raises", "raises it by {effect:.3g}, against {baseline}")
LOWERS = Wording("neural.lowers", "lowers it by {effect:.3g}, against {baseline}")
ITS_OTHER_VALUES = Wording("neural.its-other-values", "its other values")
ITS_BEING = Wording("neural.its-being", "its being {value}")

# Hopfield networks

NO_INPUT_KNOWN = Wording("hopfield.no-input-known", "no input is known")
WEIGHTS = Wording("hopfield.weights", "the weights")
BY_HEBB = Wording("hopfield.by-hebb", "by Hebb's rule")
BY_PROJECTION = Wording("hopfield.by-projection", "by the projection rule")
CUE = Wording("hopfield.cue", "the cue {state}")
ENERGY = Wording("hopfield.energy", "energy {energy:.6g}")
TURNS_ON = Wording("hopfield.turns-on", "{unit} turns on")
TURNS_OFF = Wording("hopfield.turns-off", "{unit} turns off")
ENERGY_FALLS = Wording("hopfield.energy-falls", "the energy falls to {energy:.6g}")
AT_REST = Wording("hopfield.at-rest", "at rest {state}")
PATTERN = Wording("hopfield.pattern", "the pattern {name}")
PATTERN_WITH_RIVAL = Wording(
    "hopfield.pattern-with-rival", "the pattern {name}, but {rival} fits the cue as well"
)
INVERSE = Wording("hopfield.inverse", "the inverse of {name}, which is no stored pattern")
NO_PATTERN = Wording("hopfield.no-pattern", "no stored pattern")

# Cases

LIKE_PAST_BLANKS = Wording("cases.like-past-blanks", "treated like the blanks in the past cases")
BY_ANALOGY = Wording("cases.by-analogy", "by analogy")
RECALLED = Wording("cases.recalled", "recalled")
MEAN_OF_NEAREST = Wording(
    "cases.mean-of-nearest", "from the nearest case", "the mean of the {count} nearest cases"
)
VOTE_OF_NEAREST = Wording(
    "cases.vote-of-nearest", "from the nearest case", "a vote of the {count} nearest cases"
)
MEAN_OF_IDENTICAL = Wording(
    "cases.mean-of-identical", "from the identical case", "the mean of the {count} identical cases"
)
VOTE_OF_IDENTICAL = Wording(
    "cases.vote-of-identical", "from the identical case", "a vote of the {count} identical cases"
)
NAMED_CASE = Wording("cases.named-case", "case {name} ({place})")
CASE_AT = Wording("cases.case-at", "the case at {place}")
WAS = Wording("cases.was", "{name} was {value}")
DISTANCE = Wording("cases.distance", "distance {distance:.3g}")
WEIGHT = Wording("cases.weight", "weight {weight:.3g}")
IT_HAD = Wording("cases.it-had", "it had {differences}")

"""A loaded knowledge base (`Rulebase`), one case over it (`Consultation`), its results, and saving it."""

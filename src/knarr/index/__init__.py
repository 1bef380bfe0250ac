"""Words and vectors. They follow the change log, and can always be rebuilt from the store."""

"""From a rule function to its transitions, and from those to answers, best play and stories."""

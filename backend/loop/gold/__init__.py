"""Each task's gold: its curators' annotations, made one by the gold rule and the lead's decisions."""

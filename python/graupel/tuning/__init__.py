"""The search for the fastest schedule on a machine. docs/tuning.md is its manual."""

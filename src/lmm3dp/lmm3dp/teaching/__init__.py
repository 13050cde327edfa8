"""From a person's demonstrations to a skill that the planners use."""

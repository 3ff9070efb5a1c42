"""Claude drafts questions. They stay inactive and marked until an editor decides on them."""

"""Charts, tables and the explorer widget. They know no particular rule system."""

"""The lab's own helpers: its data, its figures, and the rules by which answers are judged."""

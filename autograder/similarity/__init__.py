"""Find work that shares what is rare in the class. It is evidence for a person, never a mark."""

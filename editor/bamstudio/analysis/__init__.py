"""What a model means: names, types and what drives what. Computed once, for every view and the compiler."""

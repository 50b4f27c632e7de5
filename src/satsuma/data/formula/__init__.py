"""The formulas of `Table.derive`.

`syntax` parses the text and refuses all that is not in the language. `evaluation` walks the tree
and computes whole columns, and `operands` reads a column or a result as the kind that an operator
needs. `derivation` is what a variable keeps, so that a model can compute it again.
"""

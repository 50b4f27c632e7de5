"""Which rows train and which are tested.

`options` turns `folds=` into `Splits`, whose kinds are in `splits`, `cross_validation` and
`separate`. Random folds come from `dealing`, which uses `twister` for rows and `balancing` for
groups. `forward` and `pairs` are folds that the user gives, and `holdout` is `split`.
"""

def scores_in(out):
    """By the first word of each line below the header, the other words."""
    return {line.split()[0]: line.split()[1:] for line in out.splitlines()[2:]}

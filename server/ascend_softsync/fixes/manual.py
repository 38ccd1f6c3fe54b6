def for_step(analysis, step):
    return []


def report_here(analysis, path, offset):
    return []

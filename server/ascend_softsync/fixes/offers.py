def for_protocol(analysis, protocol):
    return []

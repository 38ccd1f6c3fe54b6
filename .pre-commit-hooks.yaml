- id: ascend-softsync
  name: ascend-softsync
  description: Finds soft syncs in Ascend C that mssanitizer is not told of
  entry: ascend-softsync check --force-exclude
  language: python
  files: '(?i)\.(h|hh|hpp|hxx|inc|inl|ipp|tpp|c|cc|cpp|cxx|asc|cce)$'
  # It uses all cores by itself, and one fix may edit several files.
  require_serial: true

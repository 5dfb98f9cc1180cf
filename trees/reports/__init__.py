"""A result in words, tables and charts, for pages, the terminal and exports."""

"""A header and its columns, to and from the structures of other libraries."""

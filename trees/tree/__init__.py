"""Trees as plain values: their routes, their JSON, and how good and how alike they are."""

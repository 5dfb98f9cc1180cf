"""What every layer uses: errors, progress, variables, settings and plain words."""

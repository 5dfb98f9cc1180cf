"""The rules that keep a default tree from misleading. Each can be overruled."""

"""From a finished result to text, figures and files."""

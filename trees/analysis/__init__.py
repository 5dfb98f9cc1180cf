"""One run from source to result; validation; experiments."""

"""CART, which SPSS calls CRT."""

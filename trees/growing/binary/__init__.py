"""What CART and QUEST share: two children, surrogates for missing values, priors and pruning."""

"""From labels to frozen records: `pool` groups them into families, `holdout` sets gold and templates aside,
`rows` masks and balances the rest, `counts` describes that, and `saving` stores the result."""

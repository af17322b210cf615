"""From labels to frozen records: `pool` groups them into families, `holdout` sets gold and templates aside,
`rows` masks and balances the rest, `counts` describes that, and `saving` stores the result.
`tables` does the first three for table rows and recordings."""

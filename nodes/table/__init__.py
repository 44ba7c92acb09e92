"""The table graph's nodes, and the checked cells that typed answers share with it."""

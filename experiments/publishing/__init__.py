"""From results to chapters, ledgers and the book."""

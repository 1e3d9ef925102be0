"""Documents as their authors wrote them, turned into claims and facts for the judge."""

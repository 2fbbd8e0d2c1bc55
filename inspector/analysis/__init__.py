"""Questions about tokens. A screen and its command call the same function here, and only draw the result."""

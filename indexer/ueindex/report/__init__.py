"""The HTML report: its data, gathered in one session, and the page that shows it."""

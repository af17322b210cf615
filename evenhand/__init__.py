"""The site: settings, URLs, processes, the home page and the demo."""

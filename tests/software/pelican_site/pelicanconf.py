AUTHOR = "Ines Marlow"
SITENAME = "Three Hives"
SITEURL = "https://hives.example"
PATH = "content"
STATIC_PATHS = ["media", "players"]
TIMEZONE = "UTC"
THEME = "notmyidea"

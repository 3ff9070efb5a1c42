"""From a file to the text that is searched. Nothing here touches the database."""

"""The plain data that the other layers exchange: catalogs, results, questions and answers."""

from .public import MissingTableError as MissingTableError
from .public import fetch as fetch
from .public import fetch_all as fetch_all
from .reading import read_table as read_table
from .writing import write_table as write_table

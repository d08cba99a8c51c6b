from ueindex.core import Core


class References(Core):
    pass

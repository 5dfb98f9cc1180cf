"""Django's MySQL backend, through PyMySQL."""

import pymysql

pymysql.install_as_MySQLdb()

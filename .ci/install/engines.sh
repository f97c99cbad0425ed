apt-get install -y -qq --no-install-recommends postgresql mariadb-server-core mariadb-client-core
[ -x /opt/genbi-test/trino/bin/trino-server ] || micromamba create -qy -p /opt/genbi-test/trino -c conda-forge trino-server
[ -x /opt/genbi-test/mysql/bin/mysqld ] || micromamba create -qy -p /opt/genbi-test/mysql -c conda-forge mysql-server

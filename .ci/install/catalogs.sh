# The catalogs that `genbi sync` is tested against: a Hive Metastore, an Iceberg REST server and dbt.
apt-get install -y -qq --no-install-recommends default-jre-headless iproute2 socat
root=/opt/genbi-test

[ -x $root/iceberg/bin/weed ] || micromamba create -y -q -p $root/iceberg -c conda-forge seaweedfs &
iceberg=$!

python3 -m venv $root/dbt
$root/dbt/bin/pip install -q uv
# dbt-core 1.12 downloads from GitHub while it builds.
$root/dbt/bin/uv pip install -q --python $root/dbt/bin/python --compile-bytecode dbt-duckdb "dbt-core<1.12"
# Spark's jars hold a whole Hive Metastore.
$root/dbt/bin/uv pip install -q --python $root/dbt/bin/python --no-deps --target $root/hive "pyspark==4.3.*"
wait $iceberg

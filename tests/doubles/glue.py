"""Glue's entries for the tables that Spark registers."""

_ITEM = {
    "type": "struct",
    "fields": [
        {"name": "price", "type": "decimal(10,2)"},
        {"name": "tags", "type": {"type": "map", "keyType": "string", "valueType": "integer"}},
    ],
}
SPARK_SCHEMA = {
    "type": "struct",
    "fields": [
        {"name": "UserId", "type": "long", "nullable": False, "metadata": {"comment": "Who clicked."}},
        {"name": "items", "type": {"type": "array", "elementType": _ITEM}, "nullable": True, "metadata": {}},
        {"name": "Day", "type": "date", "nullable": True, "metadata": {}},
    ],
}


def spark_entry(name, schema, parts=1, partition=None):
    """A Delta table with Spark's placeholder column, and the schema's JSON in one property or several."""
    properties = {"spark.sql.sources.provider": "delta"}
    if parts == 1:
        properties["spark.sql.sources.schema"] = schema
    else:
        size = len(schema) // parts + 1
        properties["spark.sql.sources.schema.numParts"] = str(parts)
        for number in range(parts):
            properties[f"spark.sql.sources.schema.part.{number}"] = schema[number * size :][:size]
    if partition:
        properties["spark.sql.sources.schema.numPartCols"] = "1"
        properties["spark.sql.sources.schema.partCol.0"] = partition
    placeholder = {"Name": "col", "Type": "array<string>", "Comment": "from deserializer"}
    return {"Name": name, "StorageDescriptor": {"Columns": [placeholder]}, "Parameters": properties}

openapi: 3.0.0
info:
  title: genbi SQL
  version: 1.0.0
  description: Read-only SQL on the company's data.
paths:
  /executeSql:
    post:
      operationId: executeSql
      description: Run one read-only SELECT and see its rows.
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [sqlCommand]
              properties:
                sqlCommand:
                  type: string
                  description: One SELECT, in the dialect of the source that holds its tables.
                final:
                  type: boolean
                  description: False for a look at the data or a step on the way to the answer. True by default.
      responses:
        "200":
          description: The rows, or why there are none.
          content:
            application/json:
              schema:
                type: object
                required: [status]
                properties:
                  status:
                    type: string
                    description: ok; refused or failed, where another query may do; or unavailable, where none will.
                  message:
                    type: string
                    description: The error, what was cut, or why the query was sent back.
                  data:
                    type: object
                    description: The result, when the status is ok.
                    properties:
                      columns:
                        type: array
                        description: The columns' names.
                        items: {type: string}
                      rows:
                        type: array
                        description: The first rows, each a list of cells.
                        items: {type: array, items: {}}
                      rowCount:
                        type: integer
                        description: How many rows people will get.
                      truncated:
                        type: boolean
                        description: Whether rows or cells were cut.

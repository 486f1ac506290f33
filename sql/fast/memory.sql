-- The bytes that DuckDB may use.
select coalesce(try(parse_formatted_bytes(current_setting('memory_limit'))), 1e12) as memory

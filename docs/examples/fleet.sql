-- For DuckDB. ClickHouse reads the files with file('*.parquet').
select host, server, tool,
       count(*) as calls,
       count(*) filter (where outcome = 'failed') as failures
from '*.parquet'
group by host, server, tool
order by failures desc, host, server, tool

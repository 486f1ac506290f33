select $occasion, forced, action, forecast
from ope_lane_forecasts
where batch = 0

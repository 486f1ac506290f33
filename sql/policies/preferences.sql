-- ln of a number that an action's probability is proportional to; null for probability 0.
--   greedy        the best actions share 1
--   hardcode:eps  the best actions share 1 - eps, and the others share eps
--   proportional  Q + max(0, 1 - the state's least Q)
--   softmax:theta exp(theta (Q - the state's best Q))
select
    candidate,
    $state,
    action,
    case kind
        when 'greedy' then case when is_best = 1 then 0 end
        when 'hardcode' then case
            when is_best = 1 then ln(nullif(1 - parameter, 0) / best_actions)
            else ln(nullif(parameter, 0) / (actions - best_actions))
        end
        when 'proportional' then ln(q - least(worst_score, 1) + 1)
            - ln(best_score - least(worst_score, 1) + 1)
        when 'softmax' then parameter * (q - best_score)
    end as log_preference
from ope_ranked_actions
join ope_candidates using (policy, has_q)
where has_q = 1 and kind is not null

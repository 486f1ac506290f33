-- Each step as a move from a choice to the next node; after an episode's last step there is none.
-- Forced steps that name no state or action share the number 0.
select
    segment,
    bucket % 2 as fold,
    row_number() over (partition by episode order by step) as t,
    coalesce(choice, 0) as step_choice,
    reward,
    lead(coalesce(node, 0)) over (partition by episode order by step) as next_node
from ope_steps
left join ope_choice_codes using (forced, $state, action)

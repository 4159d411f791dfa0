module Orbit

"The number of steps that the Collatz orbit of `n` takes to reach 1."
function steps(n::Int)::Int
    count = 0
    while n != 1
        n = iseven(n) ? n ÷ 2 : 3n + 1
        count += 1
    end
    return count
end

precompile(steps, (Int,))

end

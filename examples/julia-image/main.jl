println("in the system image: ", any(id -> id.name == "Orbit", Base._sysimage_modules))
using Orbit
println("steps: ", Orbit.steps(27))

#include <dlfcn.h>
#include <stdio.h>

double halve(double x);

int main(void) {
    /* No tool can see this library in the program, so the recipe lists it. */
    void *plugin = dlopen("libplugin.so", RTLD_NOW);
    if (plugin == NULL) {
        fprintf(stderr, "%s\n", dlerror());
        return 1;
    }
    double (*square)(double) = (double (*)(double))dlsym(plugin, "square");
    printf("%g\n", square(halve(12)));
    return 0;
}

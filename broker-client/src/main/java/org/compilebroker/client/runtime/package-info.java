/** What differs between the things that compile: their inputs, variables and files. Each is a sub-package. */
package org.compilebroker.client.runtime;

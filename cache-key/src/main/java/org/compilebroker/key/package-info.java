/** What makes compiled code reusable: a node's architecture, a project's inputs, and the key that names both. */
package org.compilebroker.key;

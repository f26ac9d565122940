package filerole

import "testing"

func TestOf(t *testing.T) {
	for name, want := range map[string]Role{
		"src/cart.mts": Source, "src/cart.h": Source | Header, "ui/Cart.vue": Source | View, "macros/cents.sql": Source,
		"CMakeLists.txt": 0, "NOTES.txt": Document, "src/TaskSpec.kt": Source, "src/TestRunner.java": Source, "src/EXIT.c": Source,
		"spec/cart.rb": Source | Test, "Shop.Tests/Cart.cs": Source | Test, "src/jvmTest/Cart.kt": Source | Test, "CartIT.java": Source | Test,
		"shop-examples/cart.go": Source | Example, "example_group.py": Source, "is_generated.py": Source, "src/CartDemo.java": Source | Example, "ui/Cart.stories.ts": Source | Example,
		"src/example.go": Source, "src/demote_user.go": Source, "audio/sample_rate.c": Source, "api/v1.2.3/cart.go": Source,
		"lib/zlib-1.3.1/inflate.c": Source | Vendored, "js/jquery-3.7.1.min.js": Source | Vendored | Generated, "api/cart.pb.go": Source | Generated,
	} {
		if got := Of(name); got != want {
			t.Errorf("%s has the roles %b, want %b", name, got, want)
		}
	}
}

func TestTested(t *testing.T) {
	for name, want := range map[string]string{"TestCart": "Cart", "CartSpec": "Cart", "test-cart": "cart", "cart_test": "cart", "Testament": "Testament"} {
		if got := Tested(name); got != want {
			t.Errorf("%s tests %q, want %q", name, got, want)
		}
	}
}

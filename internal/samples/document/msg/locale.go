package msg

// codePageOfLocale returns the code page that Windows uses in a locale.
func codePageOfLocale(id int) int {
	switch id {
	case 0x0804, 0x1004: // Chinese, simplified
		return 936
	case 0x0c1a, 0x1c1a, 0x201a, 0x281a, 0x301a: // Serbian and Bosnian, in Cyrillic
		return 1251
	}
	const languageBits = 0x3ff
	switch id & languageBits {
	case 0x05, 0x0e, 0x15, 0x18, 0x1a, 0x1b, 0x1c, 0x24: // Central European
		return 1250
	case 0x02, 0x19, 0x22, 0x23, 0x2f, 0x3f: // Cyrillic
		return 1251
	case 0x08: // Greek
		return 1253
	case 0x1f, 0x2c: // Turkish, Azerbaijani
		return 1254
	case 0x0d: // Hebrew
		return 1255
	case 0x01, 0x20, 0x29: // Arabic, Urdu, Persian
		return 1256
	case 0x25, 0x26, 0x27: // Baltic
		return 1257
	case 0x2a: // Vietnamese
		return 1258
	case 0x1e: // Thai
		return 874
	case 0x11: // Japanese
		return 932
	case 0x12: // Korean
		return 949
	case 0x04: // Chinese, traditional
		return 950
	}
	return 1252
}

// codePageOfCharset returns the code page in which Windows keeps a mail that travelled in another.
func codePageOfCharset(travelled int) int {
	switch travelled {
	case 28592: // ISO 8859-2
		return 1250
	case 20866, 21866, 28595: // KOI8, ISO 8859-5
		return 1251
	case 28597: // ISO 8859-7
		return 1253
	case 50220, 50221, 50222, 51932: // ISO 2022, EUC
		return 932
	}
	return travelled
}
